/* A scene file, with a --set on its first line if that holds '='. */
#include "base/directory.h"
#include "base/draft.h"
#include "scene/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char folder[] = "/tmp/lodestone-fuzz-XXXXXX", path[64];

static const char *path_of(const char *name) {
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void save(const char *name, const char *text, size_t size) {
    if (draft_save(&(DraftOptions){path_of(name)}, text, size, &(Error){0}) != STATUS_OK)
        abort();
}

static void clean_up(void) {
    static const char *const names[] = {"points.csv", "face.obj", "field.fga", "scene.json", ""};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        directory_remove_entry(path_of(names[i]), &(Error){0});
}

static void set_up(void) {
    static const char points[] = "x,y,z,heat,weight\n1,2,3,4,5\n";
    static const char face[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    static const char field[] = "1,1,1,0,0,0,1,1,1,2,3,4";
    if (!mkdtemp(folder) || atexit(clean_up) != 0)
        abort();
    save("points.csv", points, strlen(points));
    save("face.obj", face, strlen(face));
    save("field.fga", field, strlen(field));
}

static void build(SceneFile *file, size_t wedge) {
    Error error = {0};
    Scene *scene;
    Status status = scene_build(file, wedge, NULL, &scene, &error);
    if (status == STATUS_OK)
        scene_fingerprint(scene, &(Fingerprint){0});
    else if (status != STATUS_INVALID || !error.message[0])
        abort();
    scene_destroy(scene);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!path[0])
        set_up();
    Text text = {0};
    char *bytes = text_extend(&text, size);
    if (!bytes)
        abort();
    /* So that no path leads out of the folder. Comments and escapes are left to fuzz_json. */
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(data[i] == '/' || data[i] == '\\' ? '_' : data[i]);
    size_t line = strcspn(bytes, "\n");
    bool has_setting = line < size && memchr(bytes, '=', line);
    size_t start = has_setting ? line + 1 : 0;
    save("scene.json", bytes + start, size - start);
    bytes[line] = '\0';
    SceneOverrides overrides = {(const char *[]){bytes}, has_setting};
    SceneFile *file;
    if (scene_file_open(path, &overrides, &file, &(Error){0}) == STATUS_OK) {
        build(file, 0);
        if (scene_file_wedge_count(file) > 1)
            build(file, scene_file_wedge_count(file) - 1);
    }
    scene_file_destroy(file);
    text_free(&text);
    return 0;
}

/* What a PLY file says of its surface: texture coordinates, and the values of faces. */
#include "base/memory.h"
#include "formats/ply/ply.h"

static TableColumn *find_column(const Table *table, const char *name) {
    for (size_t i = 0; i < table->count; i++)
        if (span_is_any_case(table->columns[i].name, name))
            return &table->columns[i];
    return NULL;
}

/* With a w, u and v are more likely a velocity. */
void ply_name_uv(Table *table) {
    static const char *const pairs[][3] = {
        {"s", "t"}, {"texture_u", "texture_v"}, {"texture_s", "texture_t"}, {"u", "v", "w"}};
    for (size_t i = 0; i < COUNT_OF(pairs) && !table->literal; i++) {
        TableColumn *u = find_column(table, pairs[i][0]), *v = find_column(table, pairs[i][1]);
        if (u && v && !(pairs[i][2] && find_column(table, pairs[i][2]))) {
            u->name = span_of_string("uv.x");
            v->name = span_of_string("uv.y");
            return;
        }
    }
}

static Status spread_column(const Frame *of_faces, size_t column, Faces *faces, Error *error) {
    const Attribute *attribute = &of_faces->source.info.attributes[column];
    const size_t *ends = (const void *)faces->ends.bytes;
    const char *from = of_faces->columns[column];
    size_t bytes = attribute_row_bytes(attribute->type);
    void *to;
    TRY(frame_add(faces->values, attribute->name, attribute->type, &to, error));
    for (size_t face = 0, corner = 0; face < of_faces->source.info.count; face++)
        for (; corner < ends[face]; corner++)
            memcpy((char *)to + corner * bytes, from + face * bytes, bytes);
    return STATUS_OK;
}

static Status spread_table(const Table *table, Faces *faces, Error *error) {
    Frame *of_faces;
    Status status = table_finish(table, &of_faces, error);
    for (size_t i = 0; status == STATUS_OK && i < of_faces->source.info.attribute_count; i++)
        status = spread_column(of_faces, i, faces, error);
    if (status == STATUS_OK)
        faces->values->color_white = of_faces->color_white;
    frame_destroy(of_faces);
    return status;
}

Status ply_give_corners(const Table *face_table, const Text *uv, Faces *faces, Error *error) {
    if (faces->corners.failed || faces->ends.failed || uv->failed)
        return error_memory(error);
    size_t corners = faces_corner_count(faces);
    bool has_values = face_table->count > 0 && face_table->rows == faces_count(faces);
    if (corners == 0 || (!has_values && uv->length == 0))
        return STATUS_OK;
    TRY(frame_create(corners, &faces->values, error));
    if (has_values)
        TRY(spread_table(face_table, faces, error));
    if (uv->length == 0)
        return STATUS_OK;
    if (uv->length != corners * 2 * sizeof(float))
        return error_set(error, STATUS_INVALID,
                         "%s: \"texcoord\" must have two numbers for each corner of every face",
                         face_table->path);
    void *column;
    TRY(frame_add(faces->values, "uv", ATTRIBUTE_VEC2, &column, error));
    memcpy(column, uv->bytes, uv->length);
    return STATUS_OK;
}

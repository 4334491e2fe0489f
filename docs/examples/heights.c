/* Prints the mean height of a scene's particles in each frame.
 *
 *     cc heights.c $(pkg-config --cflags --libs lodestone) -o heights
 *     ./heights scene.json [PATH=VALUE...] */
#include <lodestone.h>
#include <stdio.h>

static void warn(void *context, const char *message) {
    (void)context;
    fprintf(stderr, "warning: %s\n", message);
}

static void print_height(const LodestoneFrame *frame) {
    const LodestoneAttribute *positions = lodestone_frame_find(frame, "P");
    if (!positions || positions->scalar != LODESTONE_FLOAT32 || frame->count == 0)
        return;
    const float *values = positions->values;
    double sum = 0;
    for (uint64_t row = 0; row < frame->count; row++)
        sum += values[3 * row + 1];
    printf("%d %.17g\n", (int)frame->number, sum / (double)frame->count);
}

int main(int count, char **arguments) {
    if (count < 2)
        return LODESTONE_INVALID;
    LodestoneCall call = {.warn = warn};
    LodestoneScene *scene = NULL;
    LodestoneDevice *device = NULL;
    LodestoneSimulation *simulation = NULL;
    LodestoneStatus status =
        lodestone_scene_load(arguments[1], NULL, (const char **)arguments + 2, -1, &scene, &call);
    if (status == LODESTONE_OK)
        status = lodestone_device_open(NULL, false, 0, &device, &call);
    if (status == LODESTONE_OK)
        status = lodestone_simulation_start(device, scene, &simulation, &call);
    while (status == LODESTONE_OK) {
        LodestoneFrame *frame;
        status = lodestone_simulation_next(simulation, &frame, &call);
        if (!frame)
            break;
        print_height(frame);
        lodestone_frame_free(frame);
    }
    if (status != LODESTONE_OK)
        fprintf(stderr, "error: %s\n", call.message);
    lodestone_simulation_free(simulation);
    lodestone_device_close(device);
    lodestone_scene_free(scene);
    return (int)status;
}

/* Devices, and the simulations that take turns on them. */
#include "library/scenes.h"

#include "bake/writer.h"
#include "frame/copy.h"
#include "frame/views.h"
#include "job/walk.h"

struct LodestoneDevice {
    Mailbox mailbox; /* of its simulation too */
    Gpu *gpu;
    bool taken;
};

struct LodestoneSimulation {
    LodestoneDevice *device;
    const LodestoneScene *scene;
    Sim *sim;
    int64_t given; /* the last frame; INT64_MIN before the first */
    Frame *copy;   /* on its way out */
    Error failure; /* that ended it */
};

LodestoneStatus lodestone_device_open(const char *which, bool require_gpu, double timeout,
                                      LodestoneDevice **device, LodestoneCall *call) {
    Call inside;
    call_begin(&inside, call);
    LodestoneDevice *made = *device = memory_allocate(1, sizeof(LodestoneDevice));
    if (!made)
        return call_end(&inside, error_memory(&inside.error), NULL);
    mailbox_init(&made->mailbox);
    GpuOptions options = {.device = which,
                          .require_gpu = require_gpu,
                          .timeout = timeout,
                          .reporter = &made->mailbox.reporter};
    LodestoneStatus status =
        call_end(&inside, gpu_open(&options, &made->gpu, &inside.error), &made->mailbox);
    if (status != LODESTONE_OK) {
        lodestone_device_close(made);
        *device = NULL;
    }
    return status;
}

const char *lodestone_device_name(const LodestoneDevice *device) {
    return gpu_info(device->gpu)->name;
}

bool lodestone_device_is_free(const LodestoneDevice *device) {
    return !device->taken && !gpu_has_failed(device->gpu);
}

void lodestone_device_close(LodestoneDevice *device) {
    if (!device)
        return;
    gpu_close(device->gpu);
    mailbox_release(&device->mailbox);
    memory_free(device);
}

static Status start(LodestoneDevice *device, const LodestoneScene *scene,
                    LodestoneSimulation **simulation, Error *error) {
    if (!lodestone_device_is_free(device))
        return error_set(error, STATUS_INVALID, "%s %s; open another",
                         lodestone_device_name(device),
                         device->taken ? "already has a simulation" : "has failed");
    *simulation = memory_allocate(1, sizeof(LodestoneSimulation));
    if (!*simulation)
        return error_memory(error);
    **simulation = (LodestoneSimulation){device, scene, .given = INT64_MIN};
    device->taken = true;
    SimOptions options = {device->gpu, scene->program, .snapshots = 0,
                          .bounds = view_converts(scene->scene->output.scale, 'Y'),
                          .reporter = &device->mailbox.reporter};
    return sim_create(&options, &(*simulation)->sim, error);
}

LodestoneStatus lodestone_simulation_start(LodestoneDevice *device, const LodestoneScene *scene,
                                           LodestoneSimulation **simulation, LodestoneCall *call) {
    Call inside;
    call_begin(&inside, call);
    *simulation = NULL;
    Status status = start(device, scene, simulation, &inside.error);
    if (status != STATUS_OK) {
        lodestone_simulation_free(*simulation);
        *simulation = NULL;
    }
    return call_end(&inside, status, &device->mailbox);
}

static Status copy_frame(void *context, FrameSource *frame, Error *error) {
    LodestoneSimulation *simulation = context;
    const Output *output = &simulation->scene->scene->output;
    ConvertView view;
    frame = view_convert(&view, frame, output->scale, output->up_axis);
    TRY(writer_check_bounds(&frame->info, error));
    return frame_copy(frame, &simulation->copy, error);
}

/* Leaves no copy if it stops between two frames, from where it can go on. */
static Status reach(LodestoneSimulation *simulation, int32_t wanted, Error *error) {
    const FrameList *frames = &simulation->scene->scene->output.frames;
    while (sim_frame(simulation->sim) < wanted) {
        if (stop_signal())
            return STATUS_OK;
        TRY(sim_advance(simulation->sim, error));
    }
    WalkOptions walk = {simulation->sim, simulation->scene->program, .visit = copy_frame,
                        .context = simulation};
    TRY(walk_visit_present(&walk, error));
    return frame_list_next(frames, wanted, &wanted) ? STATUS_OK
                                                    : sim_conclude(simulation->sim, error);
}

static Status next(LodestoneSimulation *simulation, LodestoneFrame **frame, Error *error) {
    Error *failure = &simulation->failure;
    int32_t wanted;
    if (failure->status == STATUS_OK &&
        !frame_list_next(&simulation->scene->scene->output.frames, simulation->given, &wanted))
        return STATUS_OK;
    if (failure->status == STATUS_OK)
        failure->status = reach(simulation, wanted, failure);
    if (failure->status == STATUS_OK && !simulation->copy)
        return stop_error(error);
    if (failure->status == STATUS_OK) {
        simulation->given = wanted;
        failure->status = frame_publish(simulation->copy, frame, failure);
        simulation->copy = NULL;
    }
    Status status = failure->status;
    if (status != STATUS_OK)
        *error = *failure;
    if (status == STATUS_INTERRUPTED)
        error_replace(failure, STATUS_INVALID,
                      "%s: the simulation was stopped within a frame, and cannot go on",
                      simulation->scene->scene->path);
    return status;
}

LodestoneStatus lodestone_simulation_next(LodestoneSimulation *simulation, LodestoneFrame **frame,
                                          LodestoneCall *call) {
    Call inside;
    call_begin(&inside, call);
    *frame = NULL;
    return call_end(&inside, next(simulation, frame, &inside.error), &simulation->device->mailbox);
}

void lodestone_simulation_free(LodestoneSimulation *simulation) {
    if (!simulation)
        return;
    frame_destroy(simulation->copy);
    sim_destroy(simulation->sim);
    simulation->device->taken = false;
    memory_free(simulation);
}

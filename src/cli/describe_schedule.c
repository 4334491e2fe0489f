#include "cli/describe.h"
#include "program/portable.h"
#include "program/resources.h"

static const char *const LIFETIMES[] = {
    [LIFETIME_RUN] = "run", [LIFETIME_FRAME] = "frame", [LIFETIME_STEP] = "step"};

static void write_slots(const Scene *scene, const char *key, SlotSet slots, JsonWriter *json) {
    json_begin_array(json, key, JSON_INLINE);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (slots_have(slots, slot))
            json_write_string(json, NULL, slot_info(scene, slot).attribute.name);
    json_end_array(json);
}

static void write_pass(const Program *program, const Pass *pass, JsonWriter *json) {
    json_begin_object(json, NULL, JSON_LINES);
    json_begin_array(json, "stages", JSON_INLINE);
    for (uint32_t i = pass->first_stage; i < pass->end_stage; i++)
        json_write_string(json, NULL, program->stages.items[i].name);
    json_end_array(json);
    write_slots(program->scene, "loads", pass->loads, json);
    write_slots(program->scene, "stores", pass->stores, json);
    json_end_object(json);
}

static void write_schedule(const Program *program, const Schedule *schedule,
                           const Resources *resources, JsonWriter *json) {
    json_begin_object(json, "schedule", JSON_LINES);
    json_write_bool(json, "coupled", schedule->coupled);
    write_slots(program->scene, "published", schedule->published.slots, json);
    json_begin_array(json, "passes", JSON_LINES);
    for (uint32_t i = 0; i < schedule->pass_count; i++)
        write_pass(program, &schedule->passes[i], json);
    json_end_array(json);
    json_begin_array(json, "resources", JSON_LINES);
    for (const Resource *each = resources->items; each < resources->items + RESOURCE_COUNT;
         each++) {
        if (each->bytes == 0)
            continue;
        json_begin_object(json, NULL, JSON_INLINE);
        json_write_string(json, "name", each->name);
        json_write_string(json, "lifetime", LIFETIMES[each->lifetime]);
        json_write_integer(json, resource_has_rows(each) ? "row_bytes" : "bytes",
                           (int64_t)each->bytes);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void print_columns(const Cli *cli, const Scene *scene, const char *label,
                          const Columns *columns, uint64_t bytes) {
    if (bytes == 0)
        return;
    cli_print(cli, "%-9s %u B a particle:", label, (unsigned)bytes);
    for (uint32_t i = 0; i < columns->count; i++)
        cli_print(cli, " %s", slot_info(scene, columns->items[i].slot).attribute.name);
    cli_print(cli, "\n");
}

static void print_schedule(const Cli *cli, const Program *program, const Schedule *schedule,
                           const Resources *resources) {
    for (uint32_t number = 0; number < schedule->pass_count; number++) {
        const Pass *pass = &schedule->passes[number];
        cli_print(cli, "pass %-4u", number);
        for (uint32_t i = pass->first_stage; i < pass->end_stage; i++)
            cli_print(cli, "%s %s", i > pass->first_stage ? "," : "",
                      program->stages.items[i].name);
        cli_print(cli, "%s\n", pass->publishes_copy != NO_COPY ? "; publish" : "");
    }
    const Resource *items = resources->items;
    print_columns(cli, program->scene, "state", &program->layout.state,
                  items[RESOURCE_STATE].bytes);
    print_columns(cli, program->scene, "scratch", &schedule->scratch,
                  items[RESOURCE_SCRATCH].bytes);
    print_columns(cli, program->scene, "published", &schedule->published,
                  items[RESOURCE_COPY_0].bytes + items[RESOURCE_COPY_1].bytes);
    uint64_t whole = 0;
    for (uint32_t i = 0; i < RESOURCE_COUNT; i++)
        whole += items[i].kind == RESOURCE_WHOLE ? items[i].bytes : 0;
    if (whole > 0)
        cli_print(cli, "%-9s %u B a particle\n", program->features.grids ? "indices" : "gravity",
                  (unsigned)whole);
    if (schedule->coupled)
        cli_print(cli, "coupled: %s\n",
                  program->features.grids ? "particles meet their neighbours"
                                          : "a kernel reads other particles");
    else if (program->stages.row_reads == ROWS_UNKNOWN)
        cli_print(cli, "a kernel may read other particles; only a run can tell\n");
}

void describe_schedule(const Cli *cli, const Program *program) {
    Schedule schedule;
    portable_schedule(program, false, &schedule);
    Resources resources = resources_list(program, &schedule);
    if (cli->json)
        write_schedule(program, &schedule, &resources, cli->json);
    else if (!cli_has(cli, "quiet"))
        print_schedule(cli, program, &schedule, &resources);
}

// A pass of the step: load the particles, take steps with them in registers, and store them.
// ls_take_step() is generated from the pass's stages.
//
// A particle that lies past the last row loads another instead, runs no kernel, and is not stored.

// Not where stages wait at barriers. On NVIDIA's driver returning saves 3% with one particle to an
// invocation, and costs as much with five.
#define LS_IDLE_RETURN (LS_ONE_GROUP == 0 && LS_REDUCES == 0 && LS_PARTICLES == 1)

uint ls_steps_to_take() {
    uint steps = LS_HIDDEN(ls_push.step_count);
#if LS_CHECKS_ROWS
    if (ls_status[LS_STATUS_FOREIGN_READ] != LS_NONE) // this work would be thrown away
        steps = 0u;
#endif
    return steps;
}

void main() {
    uint end_row = ls_push.end_row + ls_open_uniform_buffers();
#if LS_READS_ATTRACTORS
    ls_fetch_attractors();
#endif
    if (LS_IDLE_RETURN && ls_place_of(0) >= end_row)
        return;
#if LS_CHOOSES_ROWS // in the order of the grid, which has their positions at hand
    uvec4 point = ls_grid(1u + ls_place_of(0));
    LS_THIS = ls_load(ls_chosen_row = point.w);
    LS_THIS.P = ls_vec3(point);
#else
    LS_EACH LS_THIS = ls_load(ls_row_of(ls_each) < end_row ? ls_row_of(ls_each) : ls_push.first_row);
#endif
    uint steps = ls_steps_to_take();
    for (uint taken = 0u; taken < steps && !(LS_CHECKS_ROWS == 1 && ls_read_another); taken++) {
        ls_step = ls_push.first_step + int(taken);
        ls_table_step = ls_push.table_step + taken;
        ls_take_step();
    }
    LS_EACH if (ls_has_row(ls_each)) {
        ls_store(LS_THIS, ls_row_of(ls_each));
#if LS_PUBLISHES
        ls_publish(LS_THIS, ls_row_of(ls_each));
#endif
    }
#if LS_RUNS_KERNELS
    ls_report_foreign_rows();
#endif
    ls_check_loops();
}

// A pass that holds the adaptive integrator's loop, where some particles take far more turns than
// others. A group has a queue of rows, and an invocation that has finished one takes the next at
// once, so that a subgroup does not wait for its slowest. Who steps a row changes no bit.
// ls_enter_loop(), ls_take_turn() and ls_leave_loop() are generated from the pass's stages.

shared uint ls_rows_taken;

// False if the queue is empty.
bool ls_take_row() {
    uint place = atomicAdd(ls_rows_taken, 1u);
    ls_chosen_row = ls_push.first_row + gl_WorkGroupID.x * LS_GROUP_ROWS + place;
    if (place >= LS_GROUP_ROWS || ls_chosen_row >= ls_push.end_row)
        return false;
    LS_THIS = ls_load(ls_chosen_row);
    return true;
}

void main() {
    if (gl_LocalInvocationID.x == 0u)
        ls_rows_taken = 0u;
    barrier();
#if LS_READS_ATTRACTORS
    ls_fetch_attractors();
#endif
    uint taken = 0u; // steps of the present row
    bool in_loop = false;
    for (;;) {
        if (!in_loop) {
            if (taken == 0u && !ls_take_row())
                break;
            ls_step = ls_push.first_step + int(taken);
            ls_table_step = ls_push.table_step + taken;
            ls_enter_loop();
        }
        ls_take_turn();
        in_loop = ls_is_unfinished(LS_THIS);
        if (!in_loop) {
            ls_leave_loop();
            taken = taken + 1u < ls_push.step_count ? taken + 1u : 0u;
            if (taken == 0u)
                ls_store(LS_THIS, ls_chosen_row);
        }
    }
#if LS_RUNS_KERNELS
    ls_report_foreign_rows();
#endif
}

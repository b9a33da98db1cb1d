// Runs the table's steps on the arrays `first` and `second`. The includer declares them, VECTOR, and
// from_bits() and to_bits().
METRIC_ARGUMENTS(toolkit_args)

uint64_t table_entry(uint step, uint part)
{
    uint index = gl_WorkGroupID.x * ROW_LENGTH + step * STEP_LENGTH + part;
    uvec2 halves = metric_u32x2(metric_at(metric_bound(0), int(8u * index), 0)).value;
    return uint64_t(halves.y) << 32 | halves.x;
}

void report(uint array, uint index, uint64_t bits)
{
    metric_sum_add_own((2u * gl_WorkGroupID.x + array) * RESULT_LENGTH + index, bits);
}

#define PART_1 x
#define PART_2 xy
#define PART_3 xyz
#define PART_4 xyzw
#define RUN_FORM(number, operation, components)                                                    \
    if (form == number) {                                                                          \
        held[0].PART_##components = first_##operation(1u, operands.PART_##components);             \
        held[1].PART_##components = second_##operation(1u, operands.PART_##components);            \
    }

void main()
{
    uint lane = gl_LocalInvocationIndex, form = uint(table_entry(lane, 0u));
    VECTOR operands, held[2] = {VECTOR(0), VECTOR(0)};
    [[unroll]] for (uint c = 0u; c < MOST_COMPONENTS; c++)
        operands[c] = from_bits(table_entry(lane, 1u + c));
    if (lane < ELEMENTS) {
        first_store(lane, from_bits(table_entry(CONTENDERS, 1u)));
        second_store(lane, from_bits(table_entry(CONTENDERS, 1u)));
    }
    barrier();
    FORMS(RUN_FORM)
    barrier();
    [[unroll]] for (uint c = 0u; c < 2 * MOST_COMPONENTS; c++)
        report(c & 1u, lane * MOST_COMPONENTS + c / 2u, to_bits(held[c & 1u][c / 2u]));
    if (lane < ELEMENTS) {
        report(0u, CONTENDERS * MOST_COMPONENTS + lane, to_bits(first_load(lane)));
        report(1u, CONTENDERS * MOST_COMPONENTS + lane, to_bits(second_load(lane)));
    }
}

// The body of a layer's pass. The shader that includes it defines map_terms(). C twin: map_gather().
#ifndef MAP_GATHER_GLSL
#define MAP_GATHER_GLSL

#include "map/cells.glsl"

// What a block's samples add to its numerator and its denominator.
i64vec2 map_terms(map_span across, map_span down);

int map_area(map_span across, map_span down)
{
    return (across.end - across.first) * (down.end - down.first);
}

map_span map_load_span(int index)
{
    uvec2 ends = metric_u32x2(metric_at(metric_bound(MAP_SPANS), 8 * index, 0)).value;
    return map_span(int(ends.x), int(ends.y));
}

void main()
{
    ivec2 block;
    if (!map_find_block(block))
        return;
    i64vec2 terms = map_terms(map_load_span(block.x), map_load_span(args.columns + block.y));
    map_cell_pointer cell = map_cell_at(block);
    if (args.layer == 0)
        terms += i64vec2(args.start.numerator, args.start.denominator);
    else
        terms += i64vec2(cell.value.numerator, cell.value.denominator);
    cell.value.numerator = terms.x;
    cell.value.denominator = terms.y;
}

#endif

/* The parts of the page. Each writes its sections, or nothing if it has no data. html.c has their order. */
#pragma once

#include "tools/analysis/present/page/markup.h"

void xt_draw_verdict(const struct xt_canvas *canvas);
void xt_draw_heat_map(const struct xt_canvas *canvas);
void xt_draw_traffic(const struct xt_canvas *canvas);
void xt_draw_steps_and_gaps(const struct xt_canvas *canvas);
void xt_draw_tracks(const struct xt_canvas *canvas);
void xt_draw_flame_graph(const struct xt_canvas *canvas);
void xt_draw_roofline(const struct xt_canvas *canvas);
void xt_draw_bottlenecks(const struct xt_canvas *canvas);
void xt_draw_hot_lines(const struct xt_canvas *canvas);
void xt_draw_tables(const struct xt_canvas *canvas);

extern const char xt_page_style[];

// Capitals and digits of 5 by 7 dots, so that labels need no font on the machine.
#ifndef METRIC_REPORT_FONT_H
#define METRIC_REPORT_FONT_H

#include <stdbool.h>

enum {
    FONT_ADVANCE = 6,
    FONT_HEIGHT = 7
};

// Small letters are shown as capitals, and what the font lacks as a space.
bool metric_font_has_dot(char character, int x, int y);

#endif

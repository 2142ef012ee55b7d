// The text of a number: the fewest of 15, 16 or 17 digits that read back to it.
#pragma once

#define EP_NUMBER_TEXT_SIZE 32

/// For a finite value.
void ep_format_number(double value, char text[EP_NUMBER_TEXT_SIZE]);

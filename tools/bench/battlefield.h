// The world of the rows `battle` and `melee`. Players with even numbers walk, and the others fly.
#pragma once

/// Writes it where `bench_write_world` does.
void bench_write_battlefield(int players);

#pragma once
constexpr int TILE = 16;
enum class Mode { Add, Multiply };
struct Shape { int count; Mode mode; _Float16 unused; };

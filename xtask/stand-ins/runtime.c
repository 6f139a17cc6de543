// The part of MSVC's C runtime that is linked into each program and DLL. The rest is in ucrtbase.dll.

typedef void (*Function)(void);

// The linker sorts these sections by name, so each pair encloses what the objects have put between.
#pragma section(".CRT$XCA", read)
#pragma section(".CRT$XCZ", read)
#pragma section(".CRT$XLA", read)
#pragma section(".CRT$XLZ", read)
#pragma section(".tls", read, write)
#pragma section(".tls$ZZZ", read, write)
__declspec(allocate(".CRT$XCA")) Function before_constructors = 0;
__declspec(allocate(".CRT$XCZ")) Function after_constructors = 0;
__declspec(allocate(".CRT$XLA")) Function before_thread_callbacks = 0;
__declspec(allocate(".CRT$XLZ")) Function after_thread_callbacks = 0;
__declspec(allocate(".tls")) char _tls_start = 0;
__declspec(allocate(".tls$ZZZ")) char _tls_end = 0;

// This tells the loader of the thread-local variables.
unsigned _tls_index;
const struct {
  void *start, *end, *index, *callbacks;
  unsigned zeros, flags;
} _tls_used = {&_tls_start, &_tls_end, &_tls_index, &before_thread_callbacks + 1, 0, 0};

// Code refers to the first if it uses floating point, and Rust's panics refer to the second.
int _fltused = 1;
const void* type_info_table[1] __asm__("??_7type_info@@6B@") = {0};

void _initterm(Function* first, Function* last);
int _crt_atexit(Function function);

int atexit(Function function) { return _crt_atexit(function); }

void run_constructors(void) { _initterm(&before_constructors, &after_constructors); }

int _DllMainCRTStartup(void* module, unsigned reason, void* reserved) {
  enum { PROCESS_ATTACH = 1 };
  if (reason == PROCESS_ATTACH) run_constructors();
  return 1;
}

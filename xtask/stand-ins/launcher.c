// Runs one of the LLVM tools in zig.exe, which lies beside it. Its own file's name says which.

#include <stddef.h>

enum { MAX_LINE = 32768 };

typedef struct {
  unsigned size;
  char rest[100];
} StartupInfo;

typedef struct {
  void *process, *thread;
  unsigned process_id, thread_id;
} ProcessInfo;

wchar_t* GetCommandLineW(void);
unsigned GetModuleFileNameW(void* module, wchar_t* path, unsigned capacity);
void GetStartupInfoW(StartupInfo* info);
int CreateProcessW(const wchar_t* program, wchar_t* line, void* process_rights, void* thread_rights,
                   int inherits_handles, unsigned flags, void* variables, const wchar_t* directory,
                   StartupInfo* startup, ProcessInfo* started);
unsigned WaitForSingleObject(void* object, unsigned milliseconds);
int GetExitCodeProcess(void* process, unsigned* status);
void ExitProcess(unsigned status);
wchar_t* wcscat(wchar_t* text, const wchar_t* more);
wchar_t* wcschr(const wchar_t* text, wchar_t character);
wchar_t* wcsrchr(const wchar_t* text, wchar_t character);
wchar_t* wcsstr(const wchar_t* text, const wchar_t* part);

static wchar_t path[MAX_LINE], line[2 * MAX_LINE];

// Our command line without the program's name.
static const wchar_t* own_arguments(void) {
  const wchar_t* whole = GetCommandLineW();
  if (whole[0] == '"') return wcschr(whole + 1, '"') + 1;
  const wchar_t* space = wcschr(whole, ' ');
  return space ? space : L"";
}

static void add_tool_and_arguments(const wchar_t* name) {
  const wchar_t* arguments = own_arguments();
  if (wcsstr(name, L"llvm-lib")) {
    wcscat(line, L"lib");
  } else if (wcsstr(name, L"lld")) {
    wcscat(line, L"ld.lld");
    // The name of the tool says the same, and Zig takes only that.
    static const wchar_t flavor[] = L" -flavor gnu";
    if (wcsstr(arguments, flavor) == arguments) arguments += sizeof flavor / sizeof *flavor - 1;
  } else if (wcsstr(arguments, L" -cc1") == arguments) {
    wcscat(line, L"clang");
  } else {
    // Zig's clang is for MinGW by default, and AMD's and LLVM's are for MSVC.
    wcscat(line, L"clang --target=x86_64-pc-windows-msvc");
    // Wine takes `/usr` for that of Linux, where clang would find a HIP. Windows takes it for `C:/usr`.
    wcscat(line, L" --sysroot=C:");
    if (wcsstr(name, L"++")) wcscat(line, L" --driver-mode=g++");
  }
  wcscat(line, arguments);
}

void launch(void) {
  GetModuleFileNameW(0, path, MAX_LINE);
  wchar_t* separator = wcsrchr(path, '\\');
  *separator = 0;
  wcscat(line, L"\"");
  wcscat(line, path);
  wcscat(line, L"\\zig.exe\" ");
  add_tool_and_arguments(separator + 1);

  _Alignas(8) StartupInfo startup;
  ProcessInfo started;
  unsigned status = 127;
  GetStartupInfoW(&startup);
  if (CreateProcessW(0, line, 0, 0, 1, 0, 0, 0, &startup, &started)) {
    WaitForSingleObject(started.process, -1);
    GetExitCodeProcess(started.process, &status);
  }
  ExitProcess(status);
}

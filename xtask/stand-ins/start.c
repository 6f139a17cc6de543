// The entry point of a program. It has a file of its own, since a DLL has no `main`.

int main(int count, char** arguments);
void exit(int status);
void run_constructors(void);

// Rust asks Windows for the command line, and so needs no arguments here.
void mainCRTStartup(void) {
  run_constructors();
  exit(main(0, 0));
}

// Loads the shared library named by its argument, as a plugin's host does, and calls it.
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char** arguments) {
  void* plugin = dlopen(arguments[1], RTLD_NOW);
  void (*report)(void) = plugin ? (void (*)(void))dlsym(plugin, "plugin_report") : NULL;
  if (!report) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  report();
}

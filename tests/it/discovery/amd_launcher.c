// Stands in for AMD's amdllvm. Started as amdNAME, it runs the NAME in its own directory and waits for it.
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char** arguments) {
  char self[PATH_MAX] = {0};
  if (readlink("/proc/self/exe", self, sizeof self - 1) < 0) return 1;
  char tool[2 * PATH_MAX];
  snprintf(tool, sizeof tool, "%s/%s", dirname(self), basename(arguments[0]) + strlen("amd"));
  arguments[0] = tool;
  if (fork() == 0) {
    execv(tool, arguments);
    _exit(127);
  }
  int status;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 254;
}

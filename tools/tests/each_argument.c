// Preloaded into a program that has one argument, this runs the program once for each line of
// standard input, with that line as the argument. Loading libav takes far longer than a fork.

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// glibc gives a constructor the arguments that main() will get.
__attribute__((constructor)) static void run_each_argument(int argc, char **argv)
{
    static char line[256];
    while (argc == 2 && fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        argv[1] = line;
        const pid_t child = fork();
        if (child == 0)
            return;
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0)
            _exit(1);
        // The form feed ends what this run has said.
        fprintf(stderr, "exit %d\f", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
    }
    _exit(0);
}

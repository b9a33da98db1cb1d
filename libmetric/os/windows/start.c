// Starts a command as it starts on other systems: its arguments and its terminal are UTF-8,
// wildcards are expanded, and its standard streams are binary.
#include "os/windows/arguments.h"
#include "os/windows/win32.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv);
int wmain(int argc, wchar_t **wide_arguments);

static UINT code_page_before;

// The console outlives the command.
static void restore_code_page(void)
{
    fflush(NULL);
    SetConsoleOutputCP(code_page_before);
}

static void set_up_console(void)
{
    code_page_before = GetConsoleOutputCP();
    if (code_page_before && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_code_page);
    // The progress line is erased with an escape sequence.
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    if (GetConsoleMode(errors, &mode))
        SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

int wmain(int argc, wchar_t **wide_arguments)
{
    static struct arguments arguments;
    for (int i = 0; i < argc; i++) {
        if (!metric_arguments_add(&arguments, wide_arguments[i])) {
            fputs("error: out of memory\n", stderr);
            return EXIT_FAILURE;
        }
    }
    for (int descriptor = 0; descriptor < 3; descriptor++)
        _setmode(descriptor, _O_BINARY);
    set_up_console();
    return main(arguments.count, arguments.texts);
}

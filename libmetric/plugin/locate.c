// Finds the compiler module, from wherever this code has been linked or moved to.
#include "plugin/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define MODULE "metric-compiler.so"

// From the folder of the library, or of the program that it is linked into.
static const char *const places[] = {
    ".",                   // copied beside it
    "libmetric",           // the installed library
    COMPILER_FROM_BINDIR,  // an installed program
    "plugin",              // the library in the build tree
    "../libmetric/plugin", // a program there
};

// Empty if it cannot be told.
static void find_own_folder(char folder[PATH_MAX])
{
    Dl_info ours, program;
    const void *program_headers =
        (const void *)getauxval(AT_PHDR); // NOLINT(performance-no-int-to-ptr)
    // For the program itself, dladdr() gives only what it was called, which proves nothing.
    const bool in_library = dladdr(places, &ours) && dladdr(program_headers, &program) &&
                            ours.dli_fbase != program.dli_fbase;
    if (!realpath(in_library ? ours.dli_fname : "/proc/self/exe", folder))
        folder[0] = '\0';
    char *slash = strrchr(folder, '/');
    if (slash)
        slash[1] = '\0';
}

static metric_status open_module(const char *path, const struct compiler **compiler,
                                 metric_error *error)
{
    // The compiler keeps state for each thread that has used it, so it cannot be unloaded.
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!module)
        return REFUSE("cannot load the shader compiler: %s", dlerror());
    *compiler = dlsym(module, "metric_compiler");
    dlclose(module);
    if (!*compiler || strcmp((*compiler)->version, METRIC_VERSION) != 0)
        return REFUSE("%s is not the shader compiler of libmetric " METRIC_VERSION, path);
    return METRIC_OK;
}

metric_status metric_compiler_open(const struct compiler **compiler, metric_error *error)
{
    const char *named = secure_getenv("METRIC_COMPILER");
    if (named && named[0])
        return open_module(named, compiler, error);
    char folder[PATH_MAX], path[PATH_MAX];
    find_own_folder(folder);
    for (size_t i = 0; folder[0] && i < COUNT_OF(places); i++) {
        if (snprintf(path, sizeof path, "%s%s/" MODULE, folder, places[i]) < PATH_MAX &&
            !access(path, F_OK))
            return open_module(path, compiler, error);
    }
    if (!access(COMPILER_FOLDER "/" MODULE, F_OK))
        return open_module(COMPILER_FOLDER "/" MODULE, compiler, error);
    return REFUSE("its shaders need " MODULE ", which is neither in %s nor in " COMPILER_FOLDER
                  "; METRIC_COMPILER can name the file",
                  folder);
}

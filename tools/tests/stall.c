// Linked into metric, this holds it at the moment when a report is written but not yet in place.
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap sets the name.
int __wrap_fsync(int file);

int __wrap_fsync(int file)
{
    (void)file;
    if (write(STDOUT_FILENO, "!", 1) == 1)
        sleep(60);
    return -1;
}
// NOLINTEND(bugprone-reserved-identifier)

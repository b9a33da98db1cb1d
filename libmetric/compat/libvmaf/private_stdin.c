// Only for the static archive, where this name ends up local. Jansson compares files with stdin to
// name them in messages, and its own archive does so in a way that a shared object cannot hold.
extern void *const stdin;
void *const stdin = 0;

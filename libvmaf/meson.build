# The drop-in for libvmaf.

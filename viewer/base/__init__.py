"""Errors, files, threads and compiled kernels: what every other package stands on."""

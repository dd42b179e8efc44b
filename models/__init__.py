"""The methods, one a file, with their numba kernels and shipped weights."""

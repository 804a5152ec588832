"""Reads the result files of cufft_bench."""

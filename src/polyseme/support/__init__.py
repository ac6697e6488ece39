"""What every layer uses: files, limits, progress, threads and the JIT settings."""

"""The DataFrame interface: a thin layer over the analysis registry, exported by `orthofit`."""

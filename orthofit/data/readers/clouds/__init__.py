"""Readers of point clouds and meshes. Each imports its library only when it is used."""

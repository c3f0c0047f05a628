"""What the 3D view shows, as plain arrays. Points are in the first camera's optical frame."""

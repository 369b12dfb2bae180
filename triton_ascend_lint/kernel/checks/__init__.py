"""What the compiler checks of each operation. The descriptions in `ops/` say which checks apply."""

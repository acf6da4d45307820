//! Reads glTF, OBJ, PLY and STL files.

//! Reversed-Z cameras and the farthest-depth pyramid.

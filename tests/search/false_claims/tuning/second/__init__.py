"""A set of false claims, with a module for each setting."""

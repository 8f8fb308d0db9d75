"""Stills, films and drawings."""

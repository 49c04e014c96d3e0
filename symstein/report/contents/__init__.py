"""What goes into each kind of report, whatever its format."""

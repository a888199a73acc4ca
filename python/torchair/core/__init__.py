"""What the parts of torchair share."""

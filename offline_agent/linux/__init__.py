"""Every call that only Linux has. Each function says what it does on other systems."""

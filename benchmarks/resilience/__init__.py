"""What the fault and load runs share. Everything that they start, kill or fill is their own, on loopback."""

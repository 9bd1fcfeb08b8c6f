"""What spans floors. The console, the commands, MCP and Python all call these."""

module mcplumb/mcp

go 1.19

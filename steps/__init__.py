"""The step vocabulary. The modules here serve every API; each API's own steps are in its folder."""

"""The command line. `main.COMMANDS` lists the commands; each is one module here."""

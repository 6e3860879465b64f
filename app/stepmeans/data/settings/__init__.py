"""How a setting is declared. Its option, keyword, help, checks, copied command and report line follow from that."""

"""How people took turns, over many results: tables and a plot."""

"""The interactive network: one web page, drawn by BokehJS, that needs no internet or kernel."""

def patches(): raise ImportError

"""Times notebook cells on a real kernel.

cell_time.py CELL...

It runs the cells in order, and prints the seconds that the last one took.
"""
import sys
import time

from jupyter_client.manager import start_new_kernel

if __name__ == "__main__":
    manager, client = start_new_kernel(kernel_name="cityvec")
    try:
        for source in sys.argv[1:]:
            began = time.perf_counter()
            reply = client.execute_interactive(source, output_hook=lambda _: None)["content"]
            if reply["status"] != "ok":
                sys.exit(f"the cell failed: {source}")
        print(f"{time.perf_counter() - began:.3f}")
    finally:
        manager.shutdown_kernel()

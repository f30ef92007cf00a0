"""The supervisor's process. No node starts before its imports are done, so they have to be quick."""

import gc

if __name__ == "__main__":
    gc.disable()  # Imports make many objects and no garbage.
    from kafka_lab.supervisor import server

    gc.freeze()
    gc.enable()
    server.main()

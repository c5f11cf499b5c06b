from memory_admin.cli import main

if __name__ == "__main__":
    main()

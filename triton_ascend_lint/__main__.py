from triton_ascend_lint.cli.main import main

if __name__ == "__main__":
    main()

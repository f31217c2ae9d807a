from p2p_selbu.cli import main

if __name__ == "__main__":
    main()

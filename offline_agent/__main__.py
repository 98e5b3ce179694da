from offline_agent.cli.main import main

main()

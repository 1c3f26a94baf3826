package main

type completion struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

const bashCompletion = "complete -o default -C jetjob jetjob"

// Each script has the shell call jetjob with COMP_LINE set, and offer files if that prints nothing.
var completionScripts = map[string]string{
	"bash": bashCompletion,
	"zsh":  "(( $+functions[compdef] )) || { autoload -U compinit && compinit }\nautoload -U bashcompinit && bashcompinit\n" + bashCompletion,
	"fish": `function __jetjob_complete
    set -lx COMP_LINE (commandline --current-process --cut-at-cursor)
    jetjob | string match --regex '.+'; or __fish_complete_path (commandline --current-token)
end
complete --command jetjob --no-files --arguments '(__jetjob_complete)'`,
}

func (c *completion) Run(p *printer) error {
	_, err := p.out.Write([]byte(completionScripts[c.Shell] + "\n"))
	return err
}

# Runs one command inside either sandbox. Plain POSIX sh, so that it works in a user's own image.
#
#     sh -c "$(cat supervise.sh)" sandbox KIND FILE_BLOCKS MAX_PROCESSES PROGRAM [ARGUMENT ...]
#
# The last thing on stderr is "\036STATUS\036", the command's exit status. Our own 0 says that nothing is left.
kind=$1 blocks=$2 processes=$3
shift 3

# Nothing may be written until the host is listening.
read -r _ || exit 1

# `kill 0` is a common way for a script to end its own jobs.
trap : HUP INT QUIT TERM

# Our own stderr is put aside, or the shell would add its "Killed" to the command's.
exec 3>&2 2>/dev/null
(
    ulimit -c 0
    ulimit -f "$blocks"
    [ "$processes" = 0 ] || ulimit -u "$processes" || ulimit -p "$processes"
    # When memory runs out, the kernel should pick the command, not this script or the model.
    echo 1000 >/proc/self/oom_score_adj
    exec "$@" 2>&3 3>&-
)
status=$?

others_live() {
    for entry in /proc/[0-9]*; do
        [ "${entry#/proc/}" != $$ ] && kill -0 "${entry#/proc/}" && return 0
    done
    return 1
}

# A container serves many commands. Under bubblewrap we are process 1, and all of this ends with us.
dirty=0
if [ "$kind" = docker ]; then
    while others_live; do kill -9 -1; done
    # Podman drops the last of the output if we leave input unread.
    cat >/dev/null
    for folder in /tmp /dev/shm; do
        for entry in "$folder"/* "$folder"/.[!.]* "$folder"/..?*; do
            [ -e "$entry" ] || [ -L "$entry" ] || continue
            rm -rf "$folder"/* "$folder"/.[!.]* "$folder"/..?* || dirty=1
            break
        done
    done
fi
printf '\036%d\036' "$status" >&3
exit $dirty

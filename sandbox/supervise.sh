# Runs one command inside either sandbox. Plain POSIX sh, so that it works in a user's own image.
#
#     sh -c "$(cat supervise.sh)" sandbox KIND FILE_BLOCKS MAX_PROCESSES PROGRAM [ARGUMENT ...]
#
# The last thing on stderr is "\036STATUS OOM_KILLS REFUSED_FORKS\036". Exit status 0 says that nothing is left.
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

# Sets $count to the value of a key in the first of these cgroup files (v2, v1) that has it.
counter() {
    count=0
    for file in "$2" "$3"; do
        [ -r "/sys/fs/cgroup/$file" ] || continue
        while read -r key value; do
            [ "$key" = "$1" ] && count=$value && return
        done <"/sys/fs/cgroup/$file"
    done
}

others_live() {
    for entry in /proc/[0-9]*; do
        [ "${entry#/proc/}" != $$ ] && kill -0 "${entry#/proc/}" && return 0
    done
    return 1
}

# A container serves many commands. Under bubblewrap we are process 1, and all of this ends with us.
dirty=0 oom_kills=0 refused_forks=0
if [ "$kind" = docker ]; then
    while others_live; do kill -9 -1; done
    counter oom_kill memory.events memory/memory.oom_control
    oom_kills=$count
    counter max pids.events pids/pids.events
    refused_forks=$count
    for folder in /tmp /dev/shm; do
        for entry in "$folder"/* "$folder"/.[!.]* "$folder"/..?*; do
            [ -e "$entry" ] || [ -L "$entry" ] || continue
            rm -rf "$folder"/* "$folder"/.[!.]* "$folder"/..?* || dirty=1
            break
        done
    done
fi
printf '\036%d %d %d\036' "$status" "$oom_kills" "$refused_forks" >&3
exit $dirty
